<ClinicalDocument xmlns="urn:hl7-org:v3"><effectiveTime value="20230412081500-0500"/>
<recordTarget><patientRole><patient><name><given>Ottilie</given><family>Marsden</family></name>
<birthTime value="19580923"/></patient></patientRole></recordTarget></ClinicalDocument>
