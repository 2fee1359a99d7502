# Are the three decks of the microbe card game balanced, and what do a cheaper card and a house rule change?
#
# Every pair of decks meets in turn, from both seats. Every scenario meets the same shuffles.
model: microbes
seed: 1
replicates: 900             # games for each scenario; with three decks, a multiple of 12 is even-handed
players: [heuristic, heuristic]     # two of heuristic, random or search

scenarios:                  # the first is the baseline
  published rules: {}
  cheap Bdellovibrio:       # the hunters' commonest microbe costs 1 DNA, not 2
    cards: {changes: {Bdellovibrio: {dna: 1}}}
  richer turns:             # 2 DNA a turn, not 1
    turn: {dna: 2}

# More to try:
#   cards: {file: my-cards.csv}     # docs/microbes.md gives the columns
#   decks: {file: my-decks.csv}     # columns deck, card and copies
#   decks: {use: [bloom, hunters]}
#   opening: {skip_start_step: false}
