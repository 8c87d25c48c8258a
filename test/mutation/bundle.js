// Stryker runs this in its copy of the repository, once it has put the mutants in.

import { build } from "rolldown";
import options from "./bundle-options.js";

await build(options);
