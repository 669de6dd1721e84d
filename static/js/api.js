const domNode = document.getElementById("api");
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null });
