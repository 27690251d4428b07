import "./styles/tokens.css";
import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { queryClient } from "./api/client.ts";
import { getToken, onTokenChange, takeTokenFromAddress } from "./api/token.ts";
import { createRouter } from "./shell/routes.tsx";
import { applyTheme } from "./shell/theme.ts";

applyTheme();
takeTokenFromAddress();
addEventListener("hashchange", takeTokenFromAddress);
onTokenChange(() => {
  // A reload drops all that the token could see, and asks first if there are changes to lose.
  if (getToken() === null) location.reload();
  else void queryClient.invalidateQueries();
});

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={createRouter()} />
      </QueryClientProvider>
    </StrictMode>,
  );
}
