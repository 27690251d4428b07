import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/console/",
  plugins: [react()],
  html: { cspNonce: "STYLE_NONCE" }, // internal/console replaces it in each reply
  build: {
    outDir: "../internal/console/dist",
    emptyOutDir: true,
    target: "baseline-widely-available",
    license: { fileName: "assets/licenses.txt" },
    reportCompressedSize: false,
    rolldownOptions: { checks: { moduleLevelDirective: false, bundlerTimings: false } },
  },
  server: {
    host: "127.0.0.1",
    proxy: { "/api": { target: process.env.PIPELARK_URL ?? "http://127.0.0.1:8080", changeOrigin: false } },
  },
});
