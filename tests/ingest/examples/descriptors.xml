<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset_20260101.dtd">
<!-- Made up for the tests, in MeSH's layout. -->
<DescriptorRecordSet LanguageCode = "eng">
<DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D000002</DescriptorUI>
  <DescriptorName><String>Narrow Disease</String></DescriptorName>
  <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo>
    <DescriptorUI>D000009</DescriptorUI>
  </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
  <TreeNumberList>
    <TreeNumber>C18.100</TreeNumber><TreeNumber>F03.200</TreeNumber><TreeNumber>G01.300</TreeNumber>
  </TreeNumberList>
  <ConceptList>
    <Concept PreferredConceptYN="N"><ScopeNote>A side concept.</ScopeNote></Concept>
    <Concept PreferredConceptYN="Y">
      <ScopeNote>A disease
        of two branches.
      </ScopeNote>
      <TermList><Term><String>Narrow Disease</String></Term><Term><String>Ménière &amp; Co</String></Term></TermList>
    </Concept>
  </ConceptList>
</DescriptorRecord>
<DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D000001</DescriptorUI>
  <DescriptorName><String>Broad Disease</String></DescriptorName>
  <TreeNumberList><TreeNumber>C18</TreeNumber></TreeNumberList>
</DescriptorRecord>
<DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D000003</DescriptorUI>
  <DescriptorName><String>Mental Disorders</String></DescriptorName>
  <TreeNumberList><TreeNumber>F03</TreeNumber></TreeNumberList>
</DescriptorRecord>
<DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D000004</DescriptorUI>
  <DescriptorName><String>A Chemical</String></DescriptorName>
  <TreeNumberList><TreeNumber>D02.100</TreeNumber></TreeNumberList>
</DescriptorRecord>
</DescriptorRecordSet>
