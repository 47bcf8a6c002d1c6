<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.curfew</groupId>
    <artifactId>curfew-sample-chain</artifactId>
    <version>3.0.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>curfew-sample-chain-inventory</artifactId>
  <name>Curfew sample: chain-inventory</name>

  <dependencies>
    <dependency>
      <groupId>dev.curfew</groupId>
      <artifactId>curfew-sample-chain-inventory-stock</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.curfew</groupId>
      <artifactId>quarkus-curfew</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.curfew</groupId>
      <artifactId>quarkus-curfew-deployment</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
