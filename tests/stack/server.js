// Answers with what its database holds.
const { execFileSync } = require("node:child_process");

require("node:http")
  .createServer((_request, response) => {
    response.end(execFileSync("psql", ["-Atc", "SELECT * FROM checkout", process.env.DATABASE_URL]));
  })
  .listen(process.env.PORT, "127.0.0.1");
