# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[grid]='--grid g=1..${combinations:-1}'
effect_grid() { launch 'say $BG_PARAM_G' && hears 1; }
sample[columns]=--columns company[columns]=each
effect_columns() { launch 'say $BG_PARAM_NAME' && hears item; }
sample[each-from]='--each-from "cat $here/list"'
effect_each-from() { launch 'say $BG_ITEM' && hears 'item*'; }
