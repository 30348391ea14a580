// Every page works without this. It asks the server for the page again, and swaps in the parts marked data-live.
"use strict";

const TYPING_MS = 300;
const POLL_MS = 700;

document.documentElement.classList.add("scripted");

async function refresh(url, options = {}) {
  const offline = document.getElementById("offline");
  let problem = "The app does not answer, so this page may be out of date. Is it still running?";
  try {
    const response = await fetch(url, { ...options, headers: { "X-Live": "1" } });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    problem = response.ok ? "" : (page.getElementById("failure") ?? page.body).textContent;
    for (const part of page.querySelectorAll("[data-live]")) {
      const shown = document.getElementById(part.id);
      if (shown && shown.innerHTML !== part.innerHTML) shown.replaceChildren(...part.childNodes);
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error; // as fetch reports a lost connection
  }
  offline.textContent = problem;
  offline.hidden = !problem;
}

async function followJob() {
  while (document.querySelector("[data-poll]")) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    await refresh("/progress");
  }
}

// A list of rows always ends with an empty one.
function addEmptyRow(rows) {
  if (!rows?.lastElementChild.firstElementChild.value) return;
  const row = rows.appendChild(rows.lastElementChild.cloneNode(true));
  for (const field of row.querySelectorAll("input, select")) field.value = field.options?.[0].value ?? "";
}

function fitRule(column) {
  const { kind, list } = column.selectedOptions[0].dataset;
  const [, test, value] = column.parentElement.children;
  test.value = kind === "number" || kind === "date" ? ">=" : "=";
  value.value = "";
  value.placeholder = { date: "2027-01-31", flag: "yes or no" }[kind] ?? "";
  value.setAttribute("list", list ?? "");
}

function enliven(form) {
  let timer, isRunning, isWanted, pin;

  // One request at a time, so that a slow answer cannot replace a newer one.
  async function preview() {
    clearTimeout(timer);
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    form.ariaBusy = "true";
    while (isWanted) {
      const body = pin ?? new URLSearchParams(new FormData(form));
      isWanted = Boolean(pin);
      pin = null;
      await refresh("/audience", { method: "POST", body });
    }
    isRunning = false;
    form.ariaBusy = "false";
  }

  form.addEventListener("input", ({ target }) => {
    if (target.name === "rule_column") fitRule(target);
    addEmptyRow(target.closest(".rows"));
    if (target.matches("[data-when-done]")) return; // half a name would only be a mistake
    clearTimeout(timer);
    timer = setTimeout(preview, target.matches("select, [type]") ? 0 : TYPING_MS);
  });
  form.addEventListener("change", ({ target }) => target.matches("[data-when-done]") && preview());
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("button.remove")) return;
    target.parentElement.nextElementSibling.firstElementChild.focus();
    target.parentElement.remove();
    preview();
  });
  form.addEventListener("submit", (event) => {
    if (event.submitter?.value === "save") return;
    event.preventDefault();
    if (event.submitter?.value === "pin") {
      form.elements.compare.options[1].hidden = false;
      form.elements.compare.selectedIndex = 1;
      pin = new URLSearchParams(new FormData(form, event.submitter));
    }
    preview();
  });
  form.querySelector(".fields .problem")?.parentElement.focus();
}

followJob();
document.querySelectorAll("#builder").forEach(enliven);
