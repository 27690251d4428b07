import { queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { createPortal } from "react-dom";
import { api, call, queryClient } from "../api/client.ts";
import { sameName } from "../api/tree.ts";
import { Button, Dialog, Field, Input, Refusal, Select } from "../ui/index.ts";
import { freeName } from "./activities.ts";
import { refreshFactory } from "./draft.ts";

type Kind = "database" | "store";

const connectionsQuery = queryOptions({ queryKey: ["connections"], queryFn: () => call(api.GET("/api/connections")) });

export function useConnections(name = "") {
  const { data } = useQuery(connectionsQuery);
  const all = data?.connections ?? [];
  return { all, loaded: data !== undefined, named: all.find((one) => sameName(one.name, name)) };
}

interface ConnectionFieldProps {
  label: string;
  kind: Kind;
  name: string;
  error?: string;
  inline?: boolean;
  onChange: (name: string) => void;
}

export function ConnectionField({ label, kind, name, error, inline, onChange }: ConnectionFieldProps) {
  const { all, named, loaded } = useConnections(name);
  const [dialog, setDialog] = useState<"new" | "map">();
  const choices = all.filter((one) => one.kind === kind || one.kind === "other" || one === named);
  const fixed = name !== "" && !name.includes("@");
  const hint = fixed && loaded && !named?.mapped && "It is not mapped to anything here yet, so a run cannot use it.";
  return (
    <Field label={label} inline={inline} error={error} hint={hint}>
      <div className="row connection">
        <Select value={named?.name ?? name} onChange={(event) => onChange(event.target.value)}>
          {!named && <option value={name}>{name || "Select…"}</option>}
          {choices.map(({ name, product }) => (
            <option key={name} value={name}>
              {product ? `${name} (${product})` : name}
            </option>
          ))}
        </Select>
        {fixed && (
          <Button icon={Pencil} aria-label={`Map ${name}`} onClick={() => setDialog("map")}>
            Map
          </Button>
        )}
        <Button icon={Plus} aria-label={`New ${label.toLowerCase()}`} onClick={() => setDialog("new")}>
          New
        </Button>
      </div>
      {dialog &&
        createPortal(
          <ConnectionDialog
            kind={kind}
            existing={dialog === "map" ? name : undefined}
            onClose={() => setDialog(undefined)}
            onSaved={onChange}
          />,
          document.body,
        )}
    </Field>
  );
}

const products: Record<Kind, { label: string; url: string; local?: boolean }[]> = {
  database: [
    { label: "SQLite (embedded, needs no server)", url: "sqlite:NAME.db", local: true },
    { label: "PostgreSQL", url: "postgres://user:${DB_PASSWORD}@localhost/database" },
    { label: "SQL Server or Azure SQL", url: "sqlserver://user:${DB_PASSWORD}@localhost?database=name" },
    { label: "MySQL", url: "mysql://user:${DB_PASSWORD}@localhost/database" },
    { label: "Oracle", url: "oracle://user:${DB_PASSWORD}@localhost/service" },
    { label: "Snowflake", url: "snowflake://user:${DB_PASSWORD}@account/database" },
  ],
  store: [
    { label: "A folder on the server", url: "file:NAME", local: true },
    { label: "Azure Blob Storage", url: "azblob://account?key=${STORAGE_KEY}" },
  ],
};

interface ConnectionDialogProps {
  kind: Kind;
  /** The connection to map anew. */
  existing?: string;
  onClose: () => void;
  onSaved: (name: string) => void;
}

function ConnectionDialog({ kind, existing, onClose, onSaved }: ConnectionDialogProps) {
  const { all, named } = useConnections(existing);
  const taken = all.map((one) => one.name);
  const [name, setName] = useState(existing ?? freeName(kind === "store" ? "Logs" : "Database", taken));
  const [choice, setChoice] = useState(
    Math.max(
      0,
      products[kind].findIndex(({ url }) => url.startsWith(`${named?.dialect}:`)),
    ),
  );
  const [typed, setTyped] = useState(named?.mapped ? "" : undefined); // Enter alone replaces no mapping
  const product = products[kind][choice];
  const url = typed ?? (product?.local ? product.url.replace("NAME", name.toLowerCase().replace(/\W+/g, "_")) : "");
  const save = useMutation({
    mutationFn: () => call(api.POST("/api/connections", { body: { name, url, replace: existing !== undefined } })),
    onSuccess(connections) {
      queryClient.setQueryData(connectionsQuery.queryKey, connections);
      void queryClient.invalidateQueries({ queryKey: ["findings"] });
      refreshFactory();
      if (!existing) onSaved(name);
      onClose();
    },
  });
  const hint = product?.local
    ? "The path starts at the factory's folder."
    : "It is saved in pipelark.yaml, so write ${VAR} in place of a password, and start the server with that variable set.";
  return (
    <Dialog
      title={existing ? `Map ${existing}` : "New connection"}
      onClose={onClose}
      onSubmit={() => save.mutate()}
      confirm={{ label: existing ? "Save mapping" : "Create", busy: save.isPending }}
    >
      {existing ? (
        <p>Everything that uses this connection will go to the URL below, in place of any earlier one.</p>
      ) : (
        <Field label="Name">
          <Input required value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
      )}
      <Field label="Type">
        <Select value={choice} onChange={(event) => setChoice(event.target.selectedIndex)}>
          {products[kind].map(({ label }, i) => (
            <option key={label} value={i}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="URL" hint={hint}>
        <Input
          required
          value={url}
          placeholder={product?.url.replace("NAME", "name")}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
      <Refusal error={save.error} />
    </Dialog>
  );
}
