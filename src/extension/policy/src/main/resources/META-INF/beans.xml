<!-- Has Quarkus index this jar, and so find its beans. -->
<beans />
