// What the page says when Wilkins cannot play. The server's own messages are for programmers, and may hold ids
// and addresses.

import { $, show, whole } from "./dom.js";

const WHOEVER = "Waiting will not help: whoever runs this Wilkins must";

// By the `cause` of a fault that will not pass by itself.
export const LASTING = {
  token_refused: `The oracle refuses this Wilkins’s token. ${WHOEVER} give both the same one.`,
  not_an_oracle: `What answers at the oracle’s address is no oracle. ${WHOEVER} correct the address.`,
  model_refuses: `The oracle’s model server refuses it. ${WHOEVER} check its key, its credit and its model.`,
  other_pools: `The oracle has other items and questions than the table. ${WHOEVER} give it a table that fits.`,
  cannot_build: `The table cannot be built from this oracle. ${WHOEVER} look in its log.`,
};

// By the `code` of a move that was refused.
export const REFUSED = {
  unknown_cell: "The oracle has no answer to that. It cost nothing.",
  not_in_pool: "The oracle does not know that one. It cost nothing.",
};

const STAGES = {
  waiting_for_oracle: "It is waiting for its oracle.",
  waiting_for_disk: "It is waiting for room on its disk.",
  oracle_changed: "Its oracle has changed, so it is building a new table.",
};

export function drawWaiting({ progress, cause }) {
  const { stage, done, total, eta_seconds: eta } = progress ?? {};
  const toGo = eta ? ` About ${Math.ceil(eta / 60)} min to go.` : "";
  const doing = total
    ? `It is building its table: ${whole(done)} of ${whole(total)} cells.${toGo}`
    : `${STAGES[stage] ?? (progress ? "It is starting." : "It, or its oracle, does not answer.")} This page will carry on by itself.`;
  $("waiting-title").textContent = LASTING[cause] ? "Wilkins cannot play." : "Wilkins is not ready yet.";
  $("waiting-text").textContent = LASTING[cause] ?? doing;
  if (total) $("waiting-bar").value = done / total;
  else $("waiting-bar").removeAttribute("value");
  show({ "waiting-bar": !LASTING[cause] });
}
