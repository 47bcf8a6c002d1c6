package dev.curfew.jdbc;

import dev.curfew.methods.MethodsRecorder;
import io.agroal.api.AgroalDataSource;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Put by the build on the method with which Quarkus makes a datasource, for which there is no public hook. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Wrapped {
    @Wrapped
    @Interceptor
    @Priority(Interceptor.Priority.LIBRARY_AFTER)
    class Creation {
        @AroundInvoke
        Object wrap(InvocationContext call) throws Exception {
            var stock = (AgroalDataSource) call.proceed();
            String name = call.getParameters()[0].toString().replace("<default>", "default");
            if (!stock.getConfiguration()
                    .connectionPoolConfiguration()
                    .connectionFactoryConfiguration()
                    .jdbcUrl()
                    .startsWith("jdbc:postgresql:")) {
                new MethodsRecorder().leftAlone("the datasource " + name);
                return stock;
            }
            return Thread.currentThread()
                    .getContextClassLoader()
                    .loadClass("dev.curfew.jdbc.generated.JdbcSource")
                    .getConstructor(String.class, AgroalDataSource.class)
                    .newInstance(name, stock);
        }
    }
}
