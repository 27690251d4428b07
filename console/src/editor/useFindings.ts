import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import type { Schemas } from "../api/client.ts";

const typingPause = 300;

/**
 * Checks something while it is typed, and asks the databases too on `validate`.
 * `key` changes with the subject. Each verdict comes with the subject that it is about.
 */
export function useFindings<Subject>(
  subject: Subject,
  key: string | number,
  check: (subject: Subject, online: boolean, signal?: AbortSignal) => Promise<Schemas["Verdict"]>,
) {
  const offline = useQuery({
    queryKey: ["findings", useId(), key],
    queryFn: async ({ signal }) => {
      await new Promise((resolve) => setTimeout(resolve, typingPause));
      signal.throwIfAborted();
      return { subject, ...(await check(subject, false, signal)) };
    },
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 0,
  });
  const online = useMutation({
    mutationFn: async (about: { key: typeof key; subject: Subject }) => ({
      ...about,
      ...(await check(about.subject, true)),
    }),
  });
  const asked = online.variables?.key === key;
  const validated = asked ? online.data : undefined;
  return {
    verdict: validated ?? offline.data,
    validated,
    error: (asked ? online.error : null) ?? offline.error,
    validating: online.isPending,
    validate: () => online.mutate({ key, subject }),
  };
}
