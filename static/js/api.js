// Swagger UI, as a part of this site's page.

const BLANKS = { string: "", array: [], object: {} };
const domNode = document.getElementById("api");

// Swagger fills every field with a sample such as "string". An optional one starts empty instead.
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

// The list shows only summaries, so each route gets the first sentence of its description.
function withSummaries(spec) {
  for (const route of Object.values(spec.paths).flatMap(Object.values)) {
    route.summary ??= route.description?.replaceAll("`", "").split(/\.(?:\s|$)/)[0];
  }
  return spec;
}

// Swagger's own layout has a second title and a second <main>.
const PARTS = ["SvgAssets", "AuthorizeBtnContainer", "errors", "operations", "Models"];
const bareLayout = ({ React: { createElement }, getComponent }) => ({
  components: {
    Bare: () => createElement("div", { className: "swagger-ui" }, ...PARTS.map((name) => createElement(getComponent(name, true)))),
  },
});

// What Swagger draws without a name, or out of the keyboard's reach.
new MutationObserver(() => {
  const each = (selector, mend) => domNode.querySelectorAll(selector).forEach(mend);
  each("tr.parameters select, [data-param-name] select", (list) => {
    const { paramName, propertyName } = list.closest("tr").dataset;
    list.ariaLabel = paramName ?? propertyName;
  });
  each(".close-modal", (button) => (button.ariaLabel = "Close"));
  each(".modal-btn", (button) => (button.ariaLabel = null));
  each("table", (table) => (table.role = null));
  each("pre", (code) => (code.tabIndex = 0));
}).observe(domNode, { childList: true, subtree: true });

const dark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followScheme);
followScheme();

fetch(domNode.dataset.schema, { headers: { Accept: "application/json" } })
  .then((response) => response.json())
  .then(withBlanks)
  .then(withSummaries)
  .then((spec) => SwaggerUIBundle({ domNode, spec, requestInterceptor, plugins: [bareLayout], layout: "Bare", syntaxHighlight: false }))
  .catch(() => (domNode.textContent = "The API's description could not be loaded. Reload the page."));
