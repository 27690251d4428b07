import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "react-router";
import "./Button.css";

interface Look {
  variant?: "default" | "primary" | "danger" | "ghost";
  icon?: LucideIcon;
}

type ButtonProps = ComponentProps<"button"> & Look & { busy?: boolean };

export function Button({ variant, icon: Icon, busy = false, disabled, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className="button" data-variant={variant} disabled={busy || disabled} {...rest}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button variant="ghost" className="button icon-button" aria-label={label} title={label} {...rest} />;
}

export function LinkButton({ variant, icon: Icon, children, ...rest }: ComponentProps<typeof Link> & Look) {
  return (
    <Link className="button" data-variant={variant} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
