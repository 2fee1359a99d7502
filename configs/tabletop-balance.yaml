# Is the Evolution board game balanced between seats, styles and traits, and what do two house rules change?
#
# Four styles of bot share a table, and move one seat on with each game. Every scenario meets the same deals.
model: tabletop
seed: 1
replicates: 800             # games for each scenario; a multiple of the seats gives every bot each seat equally
players: [heuristic, grazer, hunter, fortress]    # 2 to 6 of these, random or search

scenarios:                  # the first is the baseline
  published rules: {}
  quick play:               # all play their cards at once, so late seats can't answer early ones
    quick_play: true
  thin shells:              # a hard shell adds 2 to defence, not 4
    traits: {hard_shell: 2}

# More to try:
#   deck: {without: [long_neck]}
#   deck: {file: my-deck.csv}       # columns trait, food and copies
#   species: {max_traits: 4}
