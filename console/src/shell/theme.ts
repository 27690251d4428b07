export type Theme = "light" | "dark";

const key = "pipelark.theme";
const systemTheme = (): Theme => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(key) ?? "system";
}

/** Going back to the system's theme forgets the choice, so the console follows the system again. */
export function toggleTheme() {
  const next: Theme = (localStorage.getItem(key) ?? systemTheme()) === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(key);
  else localStorage.setItem(key, next);
  applyTheme();
}
