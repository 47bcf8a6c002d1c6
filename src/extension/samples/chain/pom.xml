<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.curfew</groupId>
    <artifactId>curfew-samples</artifactId>
    <version>3.0.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>curfew-sample-chain</artifactId>
  <name>Curfew sample: chain</name>
  <packaging>pom</packaging>
  <description>A gateway calls orders, which calls inventory. Each service is written without Curfew, and its twin adds it.</description>

  <modules>
    <module>inventory-stock</module>
    <module>inventory</module>
    <module>orders-stock</module>
    <module>orders</module>
    <module>gateway-stock</module>
    <module>gateway</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-rest-jackson</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-micrometer-registry-prometheus</artifactId>
    </dependency>
  </dependencies>
</project>
