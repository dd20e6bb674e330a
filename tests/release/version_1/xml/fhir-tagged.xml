<Patient xmlns="http://hl7.org/fhir"><name><family value="[PERSON_ymmmhtg7kx]"/><given value="[PERSON_kq5kucqwm4]"/></name>
<birthDate value="[DATE_TIME_wf2vrftw4g]"/></Patient>
