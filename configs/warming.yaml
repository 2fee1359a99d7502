# How much warming can the community take? Four trends, and a heat wave on the way.
# A steeper trend also ends hotter, and that is what it measures. For speed alone, see warming-rate.
name: warming
seed: 1
replicates: 20

energy: conserved
rounds: 600
record:
  burn_in: 100
  collapse_below: 10

climate:
  amplitude: 0.4
  # A small swing every 50 rounds, so that the trend and the heat wave stand out.
  period: 50
  events:
    - {round: 200, duration: 10, shift: 0.4}

# The trend is added every round: by the end these have added 0.3, 0.6 and 0.9. The plants are gone at 1.
scenarios:
  steady: {}
  slow: {climate.trend: 0.0005}
  medium: {climate.trend: 0.001}
  fast: {climate.trend: 0.0015}

# To add a measured record, download one (such as NASA's GISTEMP global means) and put this under `climate`:
#   series: {file: gistemp.csv, column: J-D, time: Year, scale: 0.5, rounds_per_row: 5}
