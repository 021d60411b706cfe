// A run's numbers as one long table: a row for each point of each trace, then the headline numbers.

// A spreadsheet would run text that starts like a formula.
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function points({ x, y, z, x0 = 0, y0 = 0, dx = 1, dy = 1 }) {
  if (z) return z.flatMap((row, i) => row.map((value, j) => [x?.[j] ?? x0 + j * dx, y?.[i] ?? y0 + i * dy, value]));
  return (y ?? []).map((value, k) => [x?.[k] ?? k, value]).filter(([a, b]) => a !== null || b !== null);
}

// `runs` maps a name, such as "pinned", to that run's { panels, stats }.
export function csv(runs) {
  const rows = Object.entries(runs).flatMap(([run, { panels, stats }]) => [
    ...Object.entries(panels).flatMap(([panel, { layout, ...traces }]) =>
      Object.entries(traces).flatMap(([name, trace]) => points(trace).map(([x, y, z]) => [run, panel, name, x, y, z]))),
    ...Object.entries(stats).map(([label, text]) => [run, "stats", label, null, null, text]),
  ]);
  const lines = [["run", "panel", "trace", "x", "y", "value"], ...rows].map((row) => row.map(cell).join());
  return new Blob(["\ufeff", lines.join("\n"), "\n"], { type: "text/csv" });
}
