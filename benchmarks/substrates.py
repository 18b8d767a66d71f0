"""Is what a textbook says builds up in an enzyme defect among the first five predictions?

    python benchmarks/substrates.py [--db NAME]

It asks the latest run, so train first: `metabolink train disease --links hmdb`. The list is
model-written. A hit is raised, and has a reaction as its reason.
"""

import argparse

import metabolink

# How the metabolite's name starts, as a regular expression.
OF_DISEASES = {
    "Fabry disease": "Trihexosylceramide",
    "Gaucher disease": "Glucosylceramide|GlcCer",
    "Krabbe disease": "Galactosylsphingosine|Galactosylceramide|GalCer",
    "Tay-Sachs disease": "Ganglioside GM2",
}
OF_GENES = {
    "ADA": "Adenosine$|Deoxyadenosine$",
    "APRT": "Adenine",
    "ARG1": "L-Arginine",
    "ARSA": "3-O-Sulfogalactosylceramide",
    "ASAH1": r"Cer\(|Ceramide",
    "ASPA": "N-Acetyl-L-aspartic acid",
    "CPOX": "Coproporphyrinogen III",
    "DPYD": "Uracil|Thymine",
    "FH": "Fumaric acid",
    "FMO3": "Trimethylamine$",
    "GALK1": "D-Galactose",
    "GLB1": "Ganglioside GM1",
    "HAL": "L-Histidine",
    "HGD": "Homogentisic acid",
    "HMBS": "Porphobilinogen",
    "LIPA": r"CE\(",
    "PHYH": "Phytanic acid",
    "SARDH": "Sarcosine",
    "SMPD1": r"SM\(",
    "UPB1": "Ureidopropionic acid|Ureidoisobutyric acid",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--db")
    with metabolink.connect(parser.parse_args().db) as kg:
        for keyword, expected in (("disease", OF_DISEASES), ("gene", OF_GENES)):
            hits = 0
            for name, pattern in expected.items():
                rows = kg.predict(**{keyword: name}, top=5)
                found = rows[rows["metabolite"].str.match(pattern)].head(1)
                is_hit = found["direction"].eq("up") & found["reason"].str.contains("defect raises")
                hits += is_hit.any()
                print(name, *found[["rank", "metabolite", "direction", "reason"]].values, sep="\t")
            print(f"By {keyword}: {hits} of {len(expected)}\n")


if __name__ == "__main__":
    main()
