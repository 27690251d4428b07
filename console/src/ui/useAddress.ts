import { useLocation, useNavigate } from "react-router";

/** State that lives in the address's query, so that the address can be shared. An empty value removes its key. */
export function useAddress() {
  const query = new URLSearchParams(useLocation().search);
  const navigate = useNavigate();
  function change(changes: Record<string, string | undefined>) {
    const next = new URLSearchParams(location.search);
    for (const [key, value] of Object.entries(changes)) {
      if (value) next.set(key, value);
      else next.delete(key);
    }
    void navigate({ search: next.toString() }, { replace: true, flushSync: true });
  }
  return [Object.fromEntries(query) as Record<string, string | undefined>, change] as const;
}
