# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# A supervisor is SIGKILLed after the migration. Old and new code each record the other's loss.

# A command dies with its supervisor. Its child is left for whoever records the loss.
parent='gate never & echo $! >"$BG_TASK_ID.child"; wait'

# orphan ID
orphan() {
  await test -s "$1.child"
  alive "$(<"$1.child")"
  lose "$1"
}

is_lost() {
  ends "$1" 'failed lost null' ''
  not alive "$(<"$1.child")"
}

alone=$(bg-run -n alone -c "$parent")
before_old=$(bg-run -n before-old -q one -c "$parent")
old_witness=$(bg-run -n old-witness -q one echo next)
before_new=$(bg-run -n before-new -q two -c "$parent")
blocker=$(bg-run -n blocker gate blocker)
overtaken=$(bg-run -n overtaken -q three --after "$blocker" echo next)

upgrade
new_witness=$(bg-run -n new-witness -q two echo next)
new_victim=$(bg-run -n new-victim -q three -c "$parent")
supervised_by old "$alone" "$before_old" "$old_witness" "$before_new" "$overtaken"
supervised_by new "$new_witness" "$new_victim"

orphan "$before_old"
is_lost "$before_old"
ends "$old_witness" 'completed exited 0' next

orphan "$before_new"
is_lost "$before_new"
ends "$new_witness" 'completed exited 0' next

reaches "$new_victim" active
release blocker
await row "$overtaken" blockers 0
orphan "$new_victim"
is_lost "$new_victim"
ends "$overtaken" 'completed exited 0' next

# With no witness, the loss is left to the first tool that looks.
orphan "$alone"
alive "$(<"$alone.child")"
is "$alone" reason lost
is_lost "$alone"
