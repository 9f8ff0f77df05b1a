# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[stdin]='--stdin input'
effect_stdin() { launch 'say $(cat)' && hears given; }
sample[interactive]=-i
effect_interactive() {
  launch 'say up; read -r line; say $line' && hears up && bg-send "$id" typed 2>/dev/null && hears typed
}
sample[pty]=--pty
effect_pty() { launch '[ -t 1 ]; say $?' && hears 0; }
sample[split]=--split
effect_split() { launch 'echo wrong >&2; pause' && soon logged wrong --stderr && ! logged begun --stderr; }
sample[timestamps]=--timestamps
effect_timestamps() { launch pause && soon logged '[0-9]:[0-9]*begun' --timestamps; }
sample[max-output]='--max-output ${size:-1MiB}'
effect_max-output() { size=4k launch 'seq 2000; pause' && soon dropped; }
sample[rotate]=--rotate company[rotate]=max-output
effect_rotate() { size=4k launch 'seq 2000; echo last; pause' && soon logged last --tail 1; }
