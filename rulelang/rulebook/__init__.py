"""Write out the rules in force for people to read. `rulelang rulebook` is its front."""
