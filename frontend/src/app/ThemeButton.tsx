import { Monitor, Moon, Sun } from "lucide-react";
import { useLayoutEffect, useState } from "react";

const THEMES = [
  { name: "system", icon: <Monitor /> },
  { name: "light", icon: <Sun /> },
  { name: "dark", icon: <Moon /> },
];
const KEY = "glitchscope-theme";

export function ThemeButton() {
  const [chosen, setChosen] = useState(() => localStorage.getItem(KEY));
  const index = Math.max(
    0,
    THEMES.findIndex(({ name }) => name === chosen),
  );
  const theme = THEMES[index];
  const next = THEMES[(index + 1) % THEMES.length];

  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme.name;
    localStorage.setItem(KEY, theme.name);
  }, [theme]);

  return (
    <button
      className="button icon"
      title={`Theme: ${theme.name}. Change to ${next.name}.`}
      onClick={() => setChosen(next.name)}
    >
      {theme.icon}
    </button>
  );
}
