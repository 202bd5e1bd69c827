// Sends the page's form without leaving it, so that a refusal keeps what no page may be given: a key, or a file.
const form = document.querySelector("form[data-in-place]");
const refusals = document.getElementById("refusals");
const sending = document.getElementById("sending"); // an upload's progress
const button = form.querySelector("button");

function show(messages, { busy = false } = {}) {
  const notes = messages.map((textContent) =>
    Object.assign(document.createElement("p"), { className: "note bad", role: "alert", textContent }),
  );
  refusals.replaceChildren(...notes);
  notes[0]?.scrollIntoView({ block: "center" });
  if (sending) sending.hidden = !busy;
  button.disabled = busy;
}

function showProgress({ loaded, total }) {
  const [bar, status] = sending.children;
  Object.assign(bar, { max: total, value: loaded });
  status.textContent = `Sent ${Math.floor((100 * loaded) / total)}%`;
  if (loaded === total) {
    bar.removeAttribute("value");
    status.textContent = "Reading the archive";
  }
}

/** Moves each field's errors from the answer's copy of the form to this one, and returns those fields. */
function markFields(answer) {
  return [...(answer?.querySelectorAll(".errorlist[id]") ?? [])].flatMap((errors) => {
    const field = document.getElementById(errors.id.replace(/_error$/, ""));
    if (!field) return [];
    field.closest(".field").append(errors);
    field.closest("details")?.setAttribute("open", "");
    field.ariaInvalid = "true";
    field.setAttribute("aria-describedby", errors.id);
    return [field];
  });
}

function showAnswer(request) {
  if (request.status === 200) {
    location.assign(request.responseURL);
    return;
  }
  const said = [...(request.response?.querySelectorAll("#refusals p") ?? [])].map((node) => node.textContent);
  const [marked] = markFields(request.response);
  show(said.length || marked ? said : [`The site answered HTTP ${request.status}. Reload the page and try again.`]);
  marked?.focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  for (const errors of form.querySelectorAll(".errorlist")) errors.remove();
  for (const field of form.elements) field.ariaInvalid = null;
  if (form.elements.file?.files[0].size > Number(form.dataset.limitBytes)) {
    show([form.dataset.tooLarge]);
    return;
  }
  const request = new XMLHttpRequest();
  if (sending) request.upload.addEventListener("progress", showProgress);
  request.addEventListener("load", () => showAnswer(request));
  request.addEventListener("error", () => show(["The connection broke. Send it again."]));
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "text/html");
  request.responseType = "document";
  // The site may spool a multipart body to disk, so a form that can hold a key is never sent as one.
  const fields = new FormData(form);
  request.send(form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields));
  show([], { busy: true });
});

// The browser's Back button can bring the page back as it was left.
addEventListener("pageshow", (event) => event.persisted && location.reload());
