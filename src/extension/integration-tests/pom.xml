<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.curfew</groupId>
    <artifactId>curfew-parent</artifactId>
    <version>3.0.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>
  <artifactId>curfew-integration-tests</artifactId>
  <name>Curfew extension: integration tests</name>
  <description>Tests the extension's own API from inside an application that has only stock extensions beside it.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <errorprone.source>-Xep:NullAway:OFF</errorprone.source>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.curfew</groupId>
      <artifactId>quarkus-curfew</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-rest-jackson</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-reactive-pg-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-smallrye-jwt</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-smallrye-openapi</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-micrometer-registry-prometheus</artifactId>
    </dependency>

    <!-- Only so that Maven builds it first. -->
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
    <dependency>
      <groupId>dev.curfew</groupId>
      <artifactId>quarkus-curfew-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-junit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The JDBC driver's annotations, without which javac warns. -->
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
