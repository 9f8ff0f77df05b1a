# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# Durable tasks go on after an upgrade, whether they were running or dormant at the time.

say='echo "$WORD $(umask)"; gate "$0"'
umask 027
export WORD=kept
running=$(bg-run -n running --durable sh -c "$say" running)
restarted=$(bg-run -n restarted --durable sh -c "$say" restarted)
interrupted=$(bg-run -n interrupted --durable --retries 1 sh -c "$say" interrupted)
spent=$(bg-run -n spent --durable sh -c "$say" spent)
bg-queue night --durable
dormant=$(echo input | bg-run -n dormant -q night --retries 1 --stdin - sh -c "cat; $say" dormant)
edited=$(bg-run -n edited -q night echo unchanged)
dropped=$(bg-run -n dropped -q night echo never)
batch=$(printf '%s\n' a b c | bg-run -n batch --durable --each - -j 1 -c 'echo "$1" >>ran
  test "$1" != b || gate b; echo "$1 $WORD"')
unset WORD
umask 022

for id in "$running" "$restarted" "$interrupted" "$spent"; do says "$id" 'kept 0027'; done
says "$dormant" $'input\nkept 0027'
await grep -q b ran
for id in "$dropped" "$edited" "$dormant" "$batch"; do lose "$id"; done
bg-status >/dev/null
same "Dormant tasks" "$(sql "SELECT count(*) FROM tasks WHERE supervisor_pid ISNULL")" 4

upgrade_keeping "$running" "$dormant" "$edited" "$batch"
supervised_by old "$running" "$restarted" "$interrupted" "$spent"
release running
ends "$running" 'completed exited 0' 'kept 0027'

bg-restart "$restarted"
says "$restarted" $'kept 0027\nkept 0027'
bg-kill "$restarted"
ends "$restarted" 'killed user null' $'kept 0027\nkept 0027'

lose "$interrupted"
lose "$spent"
bg-edit "$edited" -- printenv WORD
bg-kill "$dropped"
same "Revived" "$(bg-resume | sort)" "$(printf '%s\n' "$interrupted" "$dormant" "$edited" "$batch" | sort)"
supervised_by new "$interrupted" "$dormant" "$edited" "$batch"
is "$edited" phase waiting
release interrupted dormant b

ends "$interrupted" 'completed exited 0' $'kept 0027\nkept 0027'
ends "$spent" 'failed lost null' 'kept 0027'
ends "$dormant" 'completed exited 0' $'input\nkept 0027\ninput\nkept 0027'
ends "$edited" 'completed exited 0' kept
ends "$dropped" 'killed user null' ''
ends "$batch" 'completed exited 0' $'a kept\nb kept\nc kept'
same "The items that ran" "$(xargs <ran)" 'a b b c'

again=$(WORD=new bg-resume "$spent")
release spent
ends "$again" 'completed exited 0' 'new 0022'
bg-resume
same "Stored environments" "$(find "$BG_HOME" -path '*/durable/*')" ''
