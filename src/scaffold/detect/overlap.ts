// Says which of a project's suites can run side by side for sure. All others keep the order of the file.

import { nameOf } from "../../support/paths.js";
import type { ProjectScan } from "./project-scan.js";
import type { Suite } from "./suite.js";

/** Suites may share what these start, and overwrite each other's data there. */
const SERVICES_FILE = /^((docker-)?compose[\w.-]*\.ya?ml|schema\.prisma|alembic\.ini|manage\.py)$/;
const MANIFEST = /^(package\.json|pyproject\.toml|requirements[\w.-]*\.txt|Pipfile|setup\.(py|cfg)|go\.mod)$/;
const SERVICE_CLIENT =
  /\b(pgx?|pq|postgres\w*|psycopg\w*|asyncpg|\w*mysql\w*|mariadb|mssql|\w*sqlite\w*|\w*mongo\w*|\w*redis|prisma|knex|typeorm|sequelize|drizzle|sqlalchemy|gorm|\w*kafka\w*|amqp\w*|nats|elasticsearch|supabase|firebase|dynamodb|playwright)\b/i;

/** A step before a runner, such as a build, may make what any suite below it reads. */
export function independentAmong(suites: Suite[], scan: ProjectScan): Suite[] {
  const sharesServices = scan.files.some(
    (file) =>
      SERVICES_FILE.test(nameOf(file)) ||
      (MANIFEST.test(nameOf(file)) && SERVICE_CLIENT.test(scan.text(file))),
  );
  if (suites.length < 2 || sharesServices) return [];
  const firstWithSteps = suites.findIndex(({ isRunnerAlone }) => !isRunnerAlone);
  return firstWithSteps < 0 ? suites : suites.slice(0, firstWithSteps);
}
