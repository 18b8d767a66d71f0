"""The kinds of evidence of each task. Their order decides the networks' random start."""

from metabolink.graphml.evidence.kinds import (
    background,
    common_marker,
    correlated_measure,
    family_gene,
    function,
    gene,
    markers_enzyme,
    markers_pathway,
    name,
    pathway,
    phenotype,
    reaction,
    related_disease,
    related_drug,
    resembles_marker,
    shared_links,
)

KINDS = {
    "disease": [
        gene.KIND,
        family_gene.KIND,
        function.KIND,
        background.ANNOTATION_COUNTS,
        name.KIND,
        pathway.KIND,
        shared_links.OF_DISEASES,
        resembles_marker.KIND,
        background.OF_DISEASES,
        markers_enzyme.KIND,
        markers_pathway.KIND,
        related_disease.KIND,
        common_marker.OF_DISEASES,
        reaction.KIND,
        phenotype.KIND,
    ],
    "drug": [
        correlated_measure.KIND,
        shared_links.OF_DRUGS,
        background.OF_DRUGS,
        common_marker.OF_DRUGS,
        related_drug.KIND,
    ],
}
