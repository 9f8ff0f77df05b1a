# shellcheck shell=bash disable=SC1090
# The BASH_ENV of a task from bg_run. It runs what Claude Code's Bash tool runs before a command:
# the user's own BASH_ENV, and the scripts that hooks have left in CLAUDE_ENV_FILE.
BASH_ENV=$BG_BASH_ENV
if [[ -z $BASH_ENV ]]; then
  unset BASH_ENV
elif [[ -f $BASH_ENV ]]; then
  source "$BASH_ENV"
fi
for bg_script in "$BG_SESSION_SCRIPTS"/{setup,sessionstart,cwdchanged,filechanged}-hook-{?,??}.sh; do
  if [[ -f $bg_script ]]; then source "$bg_script"; fi
done
unset bg_script BG_BASH_ENV BG_PLUGIN_ROOT BG_SESSION_SCRIPTS
