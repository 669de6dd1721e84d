// Swagger fills every field with a sample such as "string". An optional one starts empty instead.

const BLANKS = { string: "", array: [], object: {} };
const domNode = document.getElementById("api");

function withBlanks(spec) {
  for (const [name, { properties = {}, required = [] }] of Object.entries(spec.components.schemas)) {
    if (!name.endsWith("Request")) continue;
    for (const [field, schema] of Object.entries(properties)) {
      if (!required.includes(field)) schema.example ??= schema.default ?? BLANKS[schema.type];
    }
  }
  return spec;
}

// It also sends an empty field as an empty value.
function requestInterceptor(request) {
  if (!(request.body instanceof FormData)) return request;
  const body = new FormData();
  for (const [name, value] of request.body) if (value !== "") body.append(name, value);
  return Object.assign(request, { body });
}

fetch(domNode.dataset.schema, { headers: { Accept: "application/json" } })
  .then((response) => response.json())
  .then((spec) => SwaggerUIBundle({ domNode, spec: withBlanks(spec), requestInterceptor, validatorUrl: null }))
  .catch(() => (domNode.textContent = "The API's description could not be loaded. Reload the page."));
