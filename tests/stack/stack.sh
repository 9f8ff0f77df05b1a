# shellcheck shell=bash
# Run by run.sh, in a scratch home that has bg.toml and server.js.
set -euo pipefail
cd
trap 'bg-kill --all --owner default' EXIT

expect() { [[ $1 == "$2" ]] || { echo "Expected '$2', and got '$1' in $PWD" >&2 && exit 1; }; }
answer() { curl -fsS --noproxy '*' "http://127.0.0.1:$(bg-status --field port api)"; }

git init -q -b main first
cd first
mkdir src
mv ../bg.toml . && mv ../server.js src
echo '{"scripts": {"start": "node src/server.js"}}' >package.json
echo data >.gitignore
cat >manage <<'END'
#!/bin/sh
createdb -p "$BG_PORT_DB" app 2>/dev/null
psql -p "$BG_PORT_DB" -c "CREATE TABLE IF NOT EXISTS checkout AS SELECT '${PWD##*/}'" app
END
chmod +x manage
git add . && git -c user.name=test -c user.email=test@localhost commit -qm 'A stack'
git worktree add -q ../second
cd
for folder in first second; do initdb --no-sync -A trust -D $folder/data >/dev/null; done

for round in 1 2; do
  (cd first && bg-up --timeout 3m) &
  (cd second && bg-up --timeout 3m)
  wait $!
  for folder in first second; do
    cd ~/$folder
    expect "$(answer)" $folder
    bg-status --field port db api >>"../ports$round"
  done
  echo "// Round $round" >>src/server.js
  until [[ $(bg-status --field attempt api) == 2 ]]; do
    ((SECONDS < 600)) || expect 'no restart' 'a restart'
    sleep 0.05
  done
  bg-wait --ready --timeout 3m api
  expect "$(answer)" second
  expect "$(bg-down)" $'Stopped api\nStopped db'
  cd ../first
  expect "$(answer) $(bg-status --field attempt api)" 'first 1'
  bg-down
  expect "$(bg-logs db | grep -c 'database system is shut down')" 1
  cd
done
expect "$(sort -u ports1 | wc -l)" 4
cmp ports1 ports2
