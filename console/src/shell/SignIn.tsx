import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, ApiError, call, queryClient } from "../api/client.ts";
import { sessionQuery } from "../api/session.ts";
import { setToken } from "../api/token.ts";
import { Button, Field, Input, Notice } from "../ui/index.ts";
import logo from "./logo.svg";

// Only a modal dialog takes input while the page behind it has one open.
function showOnTop(dialog: HTMLDialogElement | null) {
  dialog?.showModal();
  return () => dialog?.close();
}

export function SignIn({ expired }: { expired: boolean }) {
  const [typed, setTyped] = useState("");
  const signIn = useMutation({
    mutationFn: async () => {
      const token = typed.trim().replace(/^.*#token=/, ""); // the whole link will do
      const session = await call(api.GET("/api/session", { headers: { Authorization: `Bearer ${token}` } }));
      setToken(token);
      queryClient.setQueryData(sessionQuery.queryKey, session);
    },
  });
  const { error } = signIn;

  return (
    <dialog ref={showOnTop} className="sign-in" aria-label="Sign in" closedby="none">
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate();
        }}
      >
        <img src={logo} alt="" width={44} height={44} />
        <h1>Sign in to Pipelark</h1>
        {expired && <Notice tone="warning">The server no longer takes your token. It may have been restarted.</Notice>}
        <Field
          label="Token"
          error={
            error instanceof ApiError && error.status === 401 ? "The server does not know this token." : error?.message
          }
          hint={
            <>
              Paste the link that <code>pipelark serve</code> printed, or the value of <code>PIPELARK_TOKEN</code>.
            </>
          }
        >
          <Input type="password" required value={typed} onChange={(event) => setTyped(event.target.value)} />
        </Field>
        <Button type="submit" variant="primary" busy={signIn.isPending}>
          Sign in
        </Button>
      </form>
    </dialog>
  );
}
