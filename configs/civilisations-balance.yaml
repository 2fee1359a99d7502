# Do gods win Evolution (1996) by war or by faith, what kills their peoples, and what do house rules change?
#
# Three styles of bot share a world, and move one seat on with each game.
model: civilisations
seed: 1
replicates: 300             # games for each scenario; a multiple of the seats gives every bot each seat equally
players: [heuristic, warlord, missionary]    # 2 to 10 of these, random or search

scenarios:                  # the first is the baseline
  standard rules: {}
  early exodus:             # Eden dies at 8 developments, not 25, so peoples leave unprepared
    eden: {outgrown_at: 8}
  no easier retries:        # a failure takes no die off the next try
    rolls: {retry_dice: 0}
  one careless god:         # random takes the place of heuristic
    players: [random, warlord, missionary]

# More to try:
#   developments: {without: [Giants]}
#   developments: {file: my-developments.csv}    # docs/civilisations.md gives the columns
#   rolls: {possibility: 15}
#   map: [PPSFF, PMSFD]
