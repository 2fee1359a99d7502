"""The party game UnNatural Selection: creatures, features played face down, and a judge."""
