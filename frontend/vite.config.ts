import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// `npm run dev` passes these on to `glitchscope serve`, which wants Host and Origin to agree.
const server = { target: "http://127.0.0.1:8000", changeOrigin: false };

export default defineConfig({
  plugins: [react()],
  server: { proxy: { "/api": server, "/openapi.json": server } },
  build: {
    outDir: "../backend/glitchscope/static",
    emptyOutDir: true,
    chunkSizeWarningLimit: 2000, // it is served over loopback
    license: { fileName: "assets/licenses.md" },
    rolldownOptions: { input: ["index.html", "docs.html"] },
  },
});
