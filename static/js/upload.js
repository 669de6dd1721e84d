// Gathers dropped or chosen files with their paths, sends them, and opens the upload's report.

const form = document.getElementById("upload");
const send = form.querySelector("button");
const sending = document.getElementById("sending");
const refusal = document.getElementById("refusal");
let chosen = [];

function choose(files) {
  // A folder such as .git holds no results.
  chosen = files.filter(({ path }) => !/\/\.[^/]*\//.test(path));
  const summary = chosen.length === 1 ? chosen[0].path : `${chosen.length.toLocaleString("en")} files`;
  document.getElementById("chosen").textContent = summary;
  send.disabled = !chosen.length;
  refusal.hidden = true;
}

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  // A folder is listed in portions, until one is empty.
  for (;;) {
    const portion = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!portion.length) return found;
    found.push(...(await Promise.all(portion.map(filesUnder))).flat());
  }
}

// Given a FormData, a browser opens all its files at once, and stalls if it may not open so many.
// The parts of one Blob are read in turn.
function asOneBlob(fields) {
  const boundary = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const parts = [...fields].flatMap(([name, value]) => {
    // A file's own name travels in `path`.
    const filename = value instanceof File ? `; filename="${name}"` : "";
    return [`--${boundary}\r\nContent-Disposition: form-data; name="${name}"${filename}\r\n\r\n`, value, "\r\n"];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

function refuse(message) {
  refusal.textContent = message;
  refusal.hidden = false;
  sending.hidden = true;
  send.disabled = !chosen.length;
}

for (const input of form.querySelectorAll("#files, #folder")) {
  input.addEventListener("change", () =>
    choose([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }))),
  );
}

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", () => form.classList.remove("dragging"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  form.classList.remove("dragging");
  const dropped = [...event.dataTransfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesUnder(entry) : [{ file, path: file.name }];
    });
  try {
    choose((await Promise.all(dropped)).flat());
  } catch (error) {
    refuse(`The files could not be read: ${error.message}`);
  }
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const body = new FormData(form);
  if (!body.get("mapping").name) body.delete("mapping");
  for (const line of document.getElementById("constants").value.split("\n")) body.append("set", line);
  for (const { file, path } of chosen.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    body.append("file", file);
    body.append("path", path);
  }
  // Unlike fetch, XMLHttpRequest reports how much has been sent.
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "json";
  request.upload.addEventListener("progress", ({ loaded, total }) => (sending.value = loaded / total));
  request.addEventListener("error", () => refuse("The server could not be reached. Nothing was uploaded."));
  request.addEventListener("load", () => {
    if (request.status === 202) return location.assign(request.response.page);
    if (request.status === 401) return refuse("Nothing was uploaded: your login has ended. Log in, in a new tab, then upload again.");
    const reasons = Object.values(request.response ?? {}).flat().join(" ");
    refuse(reasons || `The upload was refused: ${request.status} ${request.statusText}`);
  });
  send.disabled = true;
  sending.hidden = false;
  request.send(asOneBlob(body));
});
