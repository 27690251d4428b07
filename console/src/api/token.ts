// The bearer token. It is kept in the origin's storage, so reloads and new tabs stay signed in.
import { useSyncExternalStore } from "react";

const key = "pipelark.token";
const changes = new EventTarget();

export const getToken = () => localStorage.getItem(key);

export function setToken(token: string | null) {
  if (token === null) localStorage.removeItem(key);
  else localStorage.setItem(key, token);
  changes.dispatchEvent(new Event("change"));
}

/** Moves the token of the link that `serve` prints out of the address, which is then safe to share. */
export function takeTokenFromAddress() {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!token) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  setToken(new URLSearchParams(`token=${token}`).get("token"));
}

export function onTokenChange(notify: () => void) {
  const done = new AbortController();
  changes.addEventListener("change", notify, done);
  addEventListener("storage", notify, done);
  return () => done.abort();
}

export const useToken = () => useSyncExternalStore(onTokenChange, getToken);
