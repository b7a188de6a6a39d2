/** The entry of /docs: Swagger UI, bundled because control rooms are offline. */

import SwaggerUI from "swagger-ui-dist/swagger-ui-es-bundle.js";
import "swagger-ui-dist/swagger-ui.css";

// Without `validatorUrl: null`, Swagger UI may send the document's address to swagger.io.
SwaggerUI({ dom_id: "#docs", url: "/openapi.json", validatorUrl: null, deepLinking: true });
