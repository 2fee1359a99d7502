# How long does UnNatural Selection last with 2 to 10 players, and how often does the deck's entry win?
#
# Bots move one seat on with each game, and the first seat judges first.
model: arena
seed: 1
replicates: 360             # games for each scenario; a multiple of the seats gives every bot each seat equally
players: [heuristic, heuristic, heuristic, heuristic]    # 2 to 10 of heuristic, random or search

scenarios:                  # the first is the baseline
  4 players: {}
  4 players, both variants:
    challenges: {enabled: true}     # a challenge card sets each contest
    penalty: {enabled: true}        # the judge also picks the worst creature
  4 players, 3 careless:    # random plays its cards anyhow, but judges like any other bot
    players: [heuristic, random, random, random]
  2 players:
    players: [heuristic, heuristic]
  3 players:
    players: [heuristic, heuristic, heuristic]
  5 players:
    players: [heuristic, heuristic, heuristic, heuristic, heuristic]
  6 players:                # from 6 players, 4 battles win instead of 5
    players: [heuristic, heuristic, heuristic, heuristic, heuristic, heuristic]
  8 players:                # from 8 players, 3 battles win
    players: [heuristic, heuristic, heuristic, heuristic, heuristic, heuristic, heuristic, heuristic]
  10 players:
    players: [heuristic, heuristic, heuristic, heuristic, heuristic,
              heuristic, heuristic, heuristic, heuristic, heuristic]

# More to try:
#   deck: {file: my-cards.csv}      # docs/arena.md gives the columns
#   deck: {entries: 2}              # two creatures from the deck in each battle
#   hand: 4
#   judging: {noise: 3}             # more whimsical judges
