import "@fontsource-variable/inter";
import "./ui/base.css";
import "./ui/controls.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { AccountGate } from "./account/AccountGate";
import { queryClient } from "./api/client";
import { App } from "./app/App";

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <AccountGate>
        <App />
      </AccountGate>
    </QueryClientProvider>
  </StrictMode>,
);
