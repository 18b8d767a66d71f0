<?xml version="1.0"?>
<!-- Made up for the tests, in MeSH's layout. -->
<SupplementalRecordSet LanguageCode = "eng">
<SupplementalRecord SCRClass = "1">
  <SupplementalRecordUI>C000001</SupplementalRecordUI>
  <SupplementalRecordName><String>A chemical</String></SupplementalRecordName>
</SupplementalRecord>
<SupplementalRecord SCRClass = "3">
  <SupplementalRecordUI>C000000002</SupplementalRecordUI>
  <SupplementalRecordName><String>Rare Disease</String></SupplementalRecordName>
  <Note>A rare one.</Note>
  <HeadingMappedToList>
    <HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D000002</DescriptorUI></DescriptorReferredTo></HeadingMappedTo>
    <HeadingMappedTo><DescriptorReferredTo><DescriptorUI>D000003</DescriptorUI></DescriptorReferredTo></HeadingMappedTo>
  </HeadingMappedToList>
</SupplementalRecord>
</SupplementalRecordSet>
