import pytest

from metabolink.errors import InputError

OLD = """<metabolite>
  <version>3.6</version><update_date>2017-07-25 19:49:26 UTC</update_date>
  <accession>HMDB00063</accession>
  <secondary_accessions>
    <accession>HMDB14879</accession><accession>HMDB0014879</accession>
    <accession>HMDB0000063</accession>
  </secondary_accessions>
  <pathways>
    <pathway><name>Steroids</name><smpdb_id>SMP00130</smpdb_id><kegg_map_id>map00140</kegg_map_id></pathway>
    <pathway><name>By KEGG</name><smpdb_id/><kegg_map_id>map00100</kegg_map_id></pathway>
    <pathway><name>Nowhere</name><smpdb_id/><kegg_map_id/></pathway>
  </pathways>
  <name>Cortisol</name>
  <synonyms><synonym>A &amp; B</synonym><synonym/><synonym>A &amp; B</synonym></synonyms>
  <monisotopic_molecular_weight>362.2</monisotopic_molecular_weight>
  <inchikey>InChIKey=JYGXADMDTFJGBT-VWUMJDOOSA-N</inchikey><kegg_id/>
  <ontology><status>quantified</status></ontology>
  <biofluid_locations><biofluid>Blood</biofluid></biofluid_locations>
  <abnormal_concentrations><concentration>
    <patient_information>Not a link</patient_information>
  </concentration></abnormal_concentrations>
  <diseases>
    <disease><name>Addison's Disease</name><omim_id/></disease>
    <disease><name>Addison's disease</name><omim_id>240200</omim_id></disease>
    <disease><name>Stress; acute</name><omim_id>1678</omim_id></disease>
  </diseases>
  <protein_associations>
    <protein><name>P</name><uniprot_id>P1</uniprot_id><gene_name>C11orf21</gene_name></protein>
    <protein><name>Q</name><uniprot_id>P2</uniprot_id><gene_name/></protein>
  </protein_associations>
</metabolite>"""


def test_an_old_single_record_is_brought_to_the_current_form(load):
    content = load(OLD)
    assert {k: v for k, v in content.rows["Metabolite"][0].items() if v is not None} == {
        "id": "HMDB0000063",
        "name": "Cortisol",
        "synonyms": ["A & B"],
        "secondary_ids": ["HMDB0014879"],
        "inchikey": "JYGXADMDTFJGBT-VWUMJDOOSA-N",
        "mass": 362.2,
        "biospecimens": ["Blood"],
        "status": "quantified",
    }
    assert content.values("Pathway", "id", "kegg_id") == [
        ("SMP0000130", "map00140"),
        ("map00100", "map00100"),
    ]
    assert content.values("Disease", "id", "omim_id") == [
        ("addison's disease", "240200"),
        ("stress; acute", None),
    ]
    assert content.values("Gene", "id", "uniprot_id") == [("C11ORF21", "P1")]
    assert content.release == "3.6, updated 2017-07-25"
    assert content.left_out == {
        "pathway without an id": 1,
        "protein without a gene name": 1,
        "repeated link to a disease": 1,
        "malformed OMIM id (its disease is kept)": 1,
    }


def test_records_that_share_a_protein_list_each_get_its_links(load):
    second = OLD.replace("HMDB00063", "HMDB00064")
    content = load(f"<hmdb>{OLD}{second}{OLD}<metabolite/></hmdb>")
    assert content.values("Metabolite-INTERACTS_WITH-Gene", "start", "end") == [
        ("HMDB0000063", "C11ORF21"),
        ("HMDB0000064", "C11ORF21"),
    ]
    assert content.records == 4
    assert content.left_out["protein without a gene name"] == 2
    assert content.left_out["record that repeats an accession"] == 1
    assert content.left_out["record without a valid accession"] == 1


def test_disease_links_alone_are_the_same_links(load, sample):
    whole, links = load(sample("hmdb")), load(sample("hmdb"), "hmdb-links")
    assert set(links.tables) == {"Disease", "disease_link_rows"}
    assert links.values("disease_link_rows", "metabolite", "disease_id") == whole.values(
        "Metabolite-ASSOCIATED_WITH-Disease", "start", "end"
    )


def test_a_character_that_xml_forbids_is_refused_with_its_line(load):
    with pytest.raises(InputError, match="line 13: the XML is cut off or corrupt"):
        load(OLD.replace("Cortisol", "Corti&#31;sol"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<!-- <spectra> -->", "<!-- </spectra> -->"),
        ("<spectra><![CDATA[</spectra>]]></spectra>", ""),
        ("<root><root/><root></root></root>", "<root/>"),
        ("<spectra/>", "<spectra></spectra>"),
    ],
)
def test_cutting_out_unread_elements_never_takes_a_read_one(load, before, after):
    name = "<name>Cortisol</name>"
    content = load(OLD.replace(name, before + name + after))
    assert content.values("Metabolite", "name") == [("Cortisol",)]


def test_an_unread_element_that_is_never_closed_does_not_swallow_a_record(load):
    first = OLD.replace("<diseases>", "<spectra><diseases>")
    second = OLD.replace("<diseases>", "<spectra></spectra><diseases>")
    with pytest.raises(InputError, match="cut off or corrupt"):
        load(f"<hmdb>{first}{second}</hmdb>")


def test_the_roots_namespaces_hold_in_every_piece(load, monkeypatch):
    monkeypatch.setattr("metabolink.formats.stream.BLOCK_BYTES", 1000)
    one = OLD.replace("<kegg_id/>", '<kegg_id x:nil="true"/>')
    records = "".join(one.replace("HMDB00063", f"HMDB0000{n}") for n in range(1, 6))
    content = load(f'<hmdb xmlns="http://www.hmdb.ca"\n xmlns:x="urn:x">{records}</hmdb>')
    assert len(content.rows["Metabolite"]) == 5


def test_broken_xml_is_reported_with_its_line(load, sample, monkeypatch):
    monkeypatch.setattr("metabolink.formats.stream.BLOCK_BYTES", 5000)
    text = sample("hmdb").decode()
    line = text[: text.index("<name>Glycine<")].count("\n") + 1
    with pytest.raises(InputError, match=f"line {line}: the XML is cut off or corrupt"):
        load(text.replace("<name>Glycine</name>", "<name>Glycine</nam>"))


def test_a_file_cut_exactly_after_a_record_is_refused(load):
    with pytest.raises(InputError, match="no closing </hmdb>"):
        load(f"<hmdb>{OLD}")
