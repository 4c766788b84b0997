# Onto20Rel and OntoType20Rel: keep the 20 most frequent relations, without and with the entities' types
# in their names, then cut each graph into parts, one for each adapter.
# Replace the sample with your own files, and raise k to 20 for a graph of real size.
output: out/onto20rel
defaults:
  entities: sample/kb.tsv
  top: 20
  k: 4

stages:
  onto20rel:
    run: filter-relations
    input: sample/triples.tsv
    relations: fused

  onto20rel-parts:
    run: partition
    input: onto20rel

  ontotype20rel:
    run: filter-relations
    input: sample/triples.tsv
    relations: typed

  ontotype20rel-parts:
    run: partition
    input: ontotype20rel
