// Sends the form itself, to show progress and to keep the chosen file after a refusal.
const form = document.getElementById("upload");
const refusals = document.getElementById("refusals");
const sending = document.getElementById("sending");
const [bar, status] = sending.children;
const button = form.querySelector("button");

function show(messages, { busy }) {
  const notes = messages.map((textContent) =>
    Object.assign(document.createElement("p"), { className: "note bad", role: "alert", textContent }),
  );
  refusals.replaceChildren(...notes);
  sending.hidden = !busy;
  button.disabled = busy;
}

function showProgress({ loaded, total }) {
  Object.assign(bar, { max: total, value: loaded });
  status.textContent = `Sent ${Math.floor((100 * loaded) / total)}%`;
  if (loaded === total) {
    bar.removeAttribute("value");
    status.textContent = "Reading the archive";
  }
}

function showAnswer(request) {
  if (request.status === 200) {
    location.assign(request.responseURL);
    return;
  }
  const said = [...(request.response?.querySelectorAll("#refusals p, .errorlist li") ?? [])];
  const unexplained = `The site answered HTTP ${request.status}. Reload the page and try again.`;
  show(said.length ? said.map((node) => node.textContent) : [unexplained], { busy: false });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (form.elements.file.files[0].size > Number(form.dataset.limitBytes)) {
    show([form.dataset.tooLarge], { busy: false });
    return;
  }
  const request = new XMLHttpRequest();
  request.upload.addEventListener("progress", showProgress);
  request.addEventListener("load", () => showAnswer(request));
  request.addEventListener("error", () => show(["The connection broke. Send it again."], { busy: false }));
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "text/html");
  request.responseType = "document";
  request.send(new FormData(form));
  show([], { busy: true });
});

// The browser's Back button can bring the page back as it was left.
addEventListener("pageshow", (event) => event.persisted && location.reload());
