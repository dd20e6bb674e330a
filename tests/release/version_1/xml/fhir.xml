<Patient xmlns="http://hl7.org/fhir"><name><family value="Lindqvist"/><given value="Tomas"/></name>
<birthDate value="1961-02-07"/></Patient>
