<ClinicalDocument xmlns="urn:hl7-org:v3"><effectiveTime value="[DATE_TIME_fn2acyxgt4]"/>
<recordTarget><patientRole><patient><name><given>[PERSON_ssfwnqjpt7]</given><family>[PERSON_e3fzcaj55h]</family></name>
<birthTime value="[DATE_TIME_l7yhrnq5gx]"/></patient></patientRole></recordTarget></ClinicalDocument>
