import { createBrowserRouter, Navigate } from "react-router";
import { preloadRun } from "../runs/queries.ts";
import { Loading } from "../ui/index.ts";
import { to } from "./addresses.ts";
import { Crashed, NoSuchPage } from "./Errors.tsx";
import { Shell } from "./Shell.tsx";

// Each lazy module exports its screen as Component.
const screens = [
  { index: true, element: <Navigate to={to.pipelines} replace /> },
  { path: "pipelines", lazy: () => import("../pipelines/PipelinesPage.tsx") },
  { path: "pipelines/:name", lazy: () => import("../pipelines/PipelinePage.tsx") },
  { path: "pipelines/:name/edit", lazy: () => import("../editor/EditorPage.tsx") },
  { path: "new-pipeline", lazy: () => import("../editor/NewPipelinePage.tsx") },
  { path: "outputs/:name", lazy: () => import("../outputs/OutputPage.tsx") },
  { path: "runs", lazy: () => import("../runs/RunsPage.tsx") },
  { path: "runs/:id", loader: preloadRun, lazy: () => import("../runs/RunPage.tsx") },
  { path: "triggers", lazy: () => import("../triggers/TriggersPage.tsx") },
  { path: "triggers/:name", lazy: () => import("../triggers/TriggerPage.tsx") },
  { path: "*", Component: NoSuchPage },
];

export const createRouter = () =>
  createBrowserRouter(
    [
      {
        Component: Shell,
        ErrorBoundary: Crashed,
        children: [{ ErrorBoundary: Crashed, HydrateFallback: Loading, children: screens }],
      },
    ],
    { basename: "/console" },
  );
