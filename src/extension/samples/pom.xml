<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.curfew</groupId>
    <artifactId>curfew-parent</artifactId>
    <version>2.0.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>
  <artifactId>curfew-samples</artifactId>
  <packaging>pom</packaging>
  <name>Curfew samples</name>
  <description>Ordinary Quarkus services. With -Dstock, one is built without the extension, into target/stock.</description>

  <modules>
    <module>ordinary-stock</module>
    <module>ordinary</module>
    <module>reactive</module>
    <module>jdbc</module>
    <module>gateway</module>
    <module>grpc-stock</module>
    <module>grpc</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <errorprone.source>-Xep:NullAway:OFF</errorprone.source>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.curfew</groupId>
      <artifactId>quarkus-curfew-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-maven-plugin</artifactId>
        <extensions>true</extensions>
        <executions>
          <execution>
            <goals>
              <goal>build</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Too slow for every build: .ci/run asks for these, and -Dit.test may name one of their tests. -->
    <profile>
      <id>slow</id>
      <activation>
        <property>
          <name>it.test</name>
        </property>
      </activation>
      <modules>
        <module>stops-jdbc-stock</module>
        <module>stops-jdbc</module>
        <module>stops-reactive-stock</module>
        <module>stops-reactive</module>
        <module>bank-orm</module>
        <module>bank-reactive</module>
        <module>keys-orm</module>
        <module>keys-reactive</module>
        <module>booking</module>
        <module>load</module>
      </modules>
    </profile>
    <!-- For src/bench/run. -->
    <profile>
      <id>load</id>
      <modules>
        <module>load</module>
        <module>writes</module>
      </modules>
    </profile>
    <!-- Builds the samples on another Quarkus. The extension stays as it is released, compiled against its own. -->
    <profile>
      <id>other-quarkus</id>
      <activation>
        <property>
          <name>samples.quarkus</name>
        </property>
      </activation>
      <properties>
        <bom.group>io.quarkus.platform</bom.group>
        <quarkus.version>${samples.quarkus}</quarkus.version>
      </properties>
    </profile>
    <profile>
      <id>stock</id>
      <activation>
        <property>
          <name>stock</name>
        </property>
      </activation>
      <build>
        <directory>${project.basedir}/target/stock</directory>
      </build>
    </profile>
  </profiles>
</project>
