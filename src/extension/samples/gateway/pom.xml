<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.curfew</groupId>
    <artifactId>curfew-samples</artifactId>
    <version>3.0.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>curfew-sample-gateway</artifactId>
  <name>Curfew sample: gateway</name>

  <dependencies>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-rest-jackson</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-rest-client-jackson</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-smallrye-fault-tolerance</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>curfew</id>
      <activation>
        <property>
          <name>!stock</name>
        </property>
      </activation>
      <dependencies>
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
    </profile>
  </profiles>
</project>
