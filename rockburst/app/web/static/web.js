// Starts the page's parts.
import { byId } from "./common.js";
import { gradeOneRock } from "./rock.js";
import { followModel } from "./serving.js";
import { gradeTables } from "./tables.js";

const risk = byId("risk");

function showRisk() {
  risk.ariaValueText = byId("risk-value").value = `${+(100 * risk.value).toFixed(1)}%`;
}

if (risk) {
  risk.addEventListener("input", showRisk);
  showRisk();
  gradeTables();
  gradeOneRock(byId("rock"));
} else {
  // The forms depend on the model's task, so a page that had no model starts again.
  document.addEventListener("model", () => location.reload());
}
followModel();
