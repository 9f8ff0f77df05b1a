-- The first release has SQLite without JSON, so this also shows that it is linked as it was shipped.
-- Caught as: unknown function: json_extract
CREATE INDEX by_program ON tasks (json_extract(argv, '$[0]'), status);
